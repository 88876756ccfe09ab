# dialect=3.2
$list = [a]
define none() { }
define words($and, $case, $class, $default, $define, $else, $elsif, $if, $in, $import,
  $inherits, $node, $or, $undef, $unless, $true, $port = 80,) { notice $and, $true, $port }
class base { }
class unused inherits default { }
class more inherits base { $list += [b] notify { $list: } }
class { more: }
words { all: and => 1, case => 2, class => 3, default => 4, define => 5, else => 6, elsif => 7,
  if => 8, in => 9, import => 10, inherits => 11, node => 12, or => 13, undef => 14, unless => 15,
  true => 16 }
