define demo::site (Array[String] $names = [], Hash $options = {}) {
  notify { $title: message => Deferred('join', [$names, ',']) }
  @@notify { "exported ${title}": }
}
