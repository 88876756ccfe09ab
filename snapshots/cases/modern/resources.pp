File { mode => '0644' }
file { default: owner => root; ['/a', '/b']: * => { group => adm }; }
-> @notify { 'virtual': }
File['/a'] { content => 'text' }
Notify <| title == 'virtual' |> { message +> 'seen' }
