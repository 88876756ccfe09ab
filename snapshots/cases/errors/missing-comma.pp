file { '/a':
  owner => root
  group => adm
}
$list = [1 2]
