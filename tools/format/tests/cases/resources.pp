

file{'/a':
	ensure=>file,   
    content => template( 'a/b.erb' ) ,
  require=>[ Package[ 'a' ],File['b'] ][0]
}
file { '/b': ensure => link, target => '/a' }
file { '/c': ensure => file,
             owner => root, group => root,
             mode => $a ? { 1 => '0644',
                default => '0600' }
}
@@ host{
default:
ensure=>present;

# The second.
'b':
ip=>'10.0.0.1',
* => $more
;
}
package { [
'a',
'b'
]:
ensure => present }
File{ owner=>root }
User<|title=='a'|>{
groups+>'wheel',
shell=>'/bin/sh'
}
Package['a']->
# Why.
File['/a'] ~>   # Then.


Service['a']
->
class{'b':}


