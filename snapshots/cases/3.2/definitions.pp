# dialect=3.2
class none() { }
class www($port = 80,) inherits none { define site($if, $true = 1) { notify { "$name $if": } } site { www: if => $port } }
class www { notify { joined: } }
define empty { }
class { www: port => 8080 }
