# dialect=4.5
$a = if false { } elsif true { 1 } else { }
$b = unless true { 1 } else { 2 }
$c = case $a { 0: { } 1, default: { 3 } }
notice($a, $b, $c, 1 + $a ? { 1 => 10, }, $a ? 1 => one)
