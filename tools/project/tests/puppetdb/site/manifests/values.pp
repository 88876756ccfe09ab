# Values that change on their way through PuppetDB, and collectors that compare with them.

define odd($v = undef, $w = 'dflt') { notify { "odd ${title}": message => String([$v, $w], '%p') } }
if $facts['n'] == 0 {
  @@odd { 'true': v => true;
    'strue': v => 'true';
    'false': v => false;
    'none': ;
    'float': v => 1.0;
    'int': v => 1;
    'arr': v => [1, 'a'];
    'one': v => ['a'];
    'hash': v => { b => 1, aa => { 2 => 3 } };
    'ref': v => File['/x'];
    'refs': v => [Package['curl'], Package['openssl']];
    'rx': v => /a.b/;
    'ty': v => Integer[1];
    'dflt': v => default;
    'bin': v => Binary('YQ==');
    'ts': v => Timestamp('2020-01-02');
    'nest': v => [undef, { a => undef }];
    'empty': v => '';
    'big': v => 12345678901234;
    'neg': v => -0.5;
    'req': require => Package['curl'], before => [Service['ssh']], alias => 'nick';
    'Tagged': tag => ['Mixed::Case', 'x.y'], w => undef;
    'noop': noop => true, loglevel => debug }
  @@exec { 'run': command => '/bin/true', tag => 'oddx' } @@package { 'pk': name => 'real', tag => 'oddx' } @@user { 'u': groups => ['b', 'a'], tag => 'oddx' }
  @@file { '/slash/': ensure => directory, tag => 'oddx' }
}
case $facts['n'] {
  1: { Odd <<| |>> Exec <<| tag == oddx |>> Package <<| tag == oddx |>> User <<| tag == oddx |>> { groups +> 'c' } File <<| tag == oddx |>> -> Service['ssh'] }
  2: { Odd <<| v == true |>> Odd <<| v == 1 |>> Odd <<| tag == 'mixed' |>> }
  3: { Odd <<| v != false and v != '' |>> { w => 'set' } }
  4: { Odd <<| v == 'a' or v == 'true' or title == 'tagged' |>> }
  5: { Odd <<| w == 'dflt' |>> Odd <<| tag == 'MIXED::CASE' |>> Odd <<| name == 'int' |>> Odd <<| alias == 'nick' |>> }
  6: { Odd <<| v == undef |>> Odd <<| noop == true |>> }
  7: { Odd { w => 'default here' } Odd <<| title == 'none' or title == 'int' |>> }
  default: {}
}
