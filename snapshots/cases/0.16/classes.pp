# dialect=0.16
class none { }
class base { file { "/a": owner => root, mode => 644 } }
class web inherits base { file { "/a": owner => www } }
$which = web
include none, $which
tag blue
