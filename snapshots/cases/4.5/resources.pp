# dialect=4.5
File { owner => root, }
file { '/a': mode => '0644'; default: * => { group => adm }; }
@notify { 'virtual': }
@@notify { 'exported': }
File['/a'] { content => 'text' }
Notify <<| |>>
File['/a'] -> Notify <| title == virtual |> { message +> 'seen' } ~> notify { a: } <- notify { b: } <~ notify { c: }
