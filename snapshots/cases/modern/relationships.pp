# show=edges
class base { package { 'libc': } }
class app {
  require base
  package { 'app': } -> file { ['/etc/a', '/etc/b']: } ~> service { 'app': }
  Service['app'] <- exec { '/bin/migrate': }
}
include app
