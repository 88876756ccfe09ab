# dialect=3.2
file { mode => 644 }
