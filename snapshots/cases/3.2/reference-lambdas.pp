# dialect=3.2
$lists = { a => [1, 2] }
$list = [3]
$list.each {|$x| notice $x }
$lists[a].each() {|$index, $x,| }
$parts = 'a,b'.split(',')
$doubled = split('4', ',').collect {|$x| $y = $x * 2 }
a ? { a => $list }.each {|$x| notice $x }
$doubled.notice
$parts.notice()
if false { $list.each {|| } }
