# @summary Sets up a web server and its sites.
#
# @param admin Who to write to about the server.
# @param sites The arguments of each `web::site`, by host name.
class web (
  String[1]             $admin,
  Hash[String[1], Hash] $sites = {},
) {
  file { ['/etc/web', '/etc/web/sites']:
    ensure => directory,
  }

  file { '/etc/web/web.conf':
    content => epp('web/web.conf', { admin => $admin, workers => $facts['processors']['count'] * 2 }),
  }

  $sites.each |$host, $arguments| {
    web::site { $host:
      * => $arguments,
    }
  }

  exec { 'reload web':
    command     => '/bin/kill -HUP "$(/bin/cat /run/web.pid)"',
    refreshonly => true,
  }

  File <| tag == 'web' |> ~> Exec['reload web']
}
