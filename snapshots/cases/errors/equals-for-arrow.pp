file { '/a': owner = root }
$hash = { a: 1 }
