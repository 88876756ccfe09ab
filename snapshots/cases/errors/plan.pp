# kind=plan
plan deploy($targets) {
  apply($targets) { file { '/a': } }
  file { '/b': }
}
