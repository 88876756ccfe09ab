# @summary Serves the host name that is its title.
#
# @param port The port to listen on.
# @param aliases Other names of the site.
define web::site (
  Integer[1, 65535] $port    = 80,
  Array[String[1]]  $aliases = [],
) {
  file { "/etc/web/sites/${web::slug($title)}.conf":
    content => template('web/site.conf.erb'),
  }
}
