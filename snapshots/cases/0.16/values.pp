# dialect=0.16
$word = a-b
$all = [$word, 010 => Big, 'single $word', "double $word ${word}\s", true, false]
file { "/a": ignore => $all, content => "$flat<$unset>" }
$flat = [[a, b], c, [d]]
