# dialect=0.16
case $os { a: { } b, "c": { file { "/listed": mode => 1 } } default: { file { "/other": mode => 2 } } }
$os = b
