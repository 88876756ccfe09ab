file { '/a'
  owner => root,
}
