# dialect=4.5
define class { }
