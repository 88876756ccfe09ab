class demo (
  Demo::Port $port = 80,
  Variant[String, Integer] $mode = '0644',
  Optional[Sensitive[String]] $password = undef,
) {
  package { 'demo': ensure => installed }
  -> file { '/etc/demo': ensure => directory }

  file { '/etc/demo/demo.conf':
    mode    => $mode,
    content => "# demo\nport ${port}\nuser demo\n",
    notify  => Service['demo'],
  }

  service { 'demo': ensure => running }

  if $password {
    file { '/etc/demo/password': content => $password }
  }
}
