# dialect=4.5
class base { }
class www($port = 80) inherits base { notify { 'first': } }
class www { notify { 'second': } }
define vhost() { }
node 10.0.0.1, /^db/, "mail", default, { }
node web { class { 'www': } }
