# dialect=4.5
class a { }
class b { }
class unused inherits default { }
class { a: ; b: }
notify { one: ; }
if true { notice(($c = 1) + 1) }
if false { } else { notice([], {}, { a => [], }, $c ? { 0 => a, 1 => b }) }
$d = unless true { }
unless false { notice(@(END)) } else { }
  plain $text
  |- END
notice()
each([2]) |$x| { notice($x) }
