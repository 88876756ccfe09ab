# dialect=3.2
File { owner => root }
file { '/a': mode => 644, ; ['/b']: require => file['/a']; }
@user { ann: uid => 1 }
@@host { db: ip => '10.0.0.1' }
File['/a'] { group => adm }
User <| (uid == 1 or uid != 2) and title == ann |> { groups +> adm }
Host <<| |>>
File['/a'] -> File['/b'] ~> User <| |> <- notify { first: } <~ notify { second: }
