# dialect=4.5
define db($port = 5432) { notify { "db ${port}": } }
class front($host = 'none', $port = 80) { notify { "front ${host}:${port}": } }
Db produces Endpoint { host => 'db.internal', }
Class[front] consumes Endpoint { }
application stack($port) {
  db { $name: port => $port, export => Endpoint[$name] }
  class { front: consume => Endpoint[$name] }
}
site { stack { one: port => 1, nodes => { Node['db'] => Db[one], Node['web.example.com'] => Class[front] } } }
