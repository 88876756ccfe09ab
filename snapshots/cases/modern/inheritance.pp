class ssh {
  $port = 22
  service { 'ssh': ensure => running, tag => 'remote' }
}
class ssh::off inherits ssh {
  Service['ssh'] { ensure => stopped, tag +> 'closed' }
  notify { "was on ${port} and ${ssh::port}": }
}
include ssh::off
