# show=edges
stage { 'first': before => Stage['main'] }
class repos { package { 'keys': } }
class web::install { package { 'nginx': } }
class web::logs { file { '/var/log/web': } }
define web::site () { file { "/srv/${title}": } }
class web {
  contain web::install
  include web::logs
  web::site { 'shop': }
}
class { 'repos': stage => first }
node default { include web }
