# show=wire
define user_key (Sensitive[String] $key) {
  file { "/keys/${title}": content => $key, tag => 'keys' }
}
user_key { 'ann': key => Sensitive('made up') }
@@host { 'web': ip => '192.0.2.1' }
notify { 'rich':
  message => [Deferred('upcase', ['a']), Timestamp('2020-01-02'), /a+/, 1.5, { 1 => 'one' }],
  require => User_key['ann'],
}
