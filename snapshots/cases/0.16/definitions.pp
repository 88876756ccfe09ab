# dialect=0.16
define none { }
define empty() { file { "/empty": mode => 1 } }
define site(root, port = 80) { file { "$root/$name": content => "$port $caller" } }
$caller = top
site { www: root => "/srv" }
none { }
include empty
