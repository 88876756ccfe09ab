# dialect=4.5
type Small = Integer[1, 9]
function add(Small $a, $b = 1, Integer *$rest,) { $a + $b }
notice(add(1), 2.add, 3.add(), 4.add(2), type(1), 1.type)
[1].each |$x| { notice(@("END")) }
  text ${x}
  |- END
with() || { }
