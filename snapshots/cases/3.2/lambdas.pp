# dialect=3.2
$list = [1, 2, 3]
$list.each {|$x| notice $x }
$list.collect |$x| { $x * 2 }.select() |$x| => { $x > 2 }.foreach {|$i, $x,| notice $i, $x }
each($list) {|$x| }
notice $list.reduce(10) {|$sum, $x = 0| $sum + $x }, $list.slice(2)
