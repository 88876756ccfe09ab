# dialect=4.5
define words($and, $case, $class, $default, $define, $else, $elsif, $if, $in, $inherits, $node,
  $or, $undef, $unless, $type, $attr, $function, $private, $application, $produces) { }
words { all: and => 1, case => 2, class => 3, default => 4, define => 5, else => 6, elsif => 7,
  if => 8, in => 9, inherits => 10, node => 11, or => 12, undef => 13, unless => 14, type => 15,
  attr => 16, function => 17, private => 18, application => 19, produces => 20 }
notice([consumes, produces], a-b, _c)
