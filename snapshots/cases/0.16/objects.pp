# dialect=0.16
File { owner => root, }
file { "/a": mode => 644, ; ["/b", "/c"]: mode => 600; }
file { path => "/d", require => file["/a"] }
$title = "/e"
package { vim: ensure => latest; Editor: ensure => latest; $title ? "/e" => ed: ensure => latest }
file { $title: require => file { "/f": mode => 400 } }
