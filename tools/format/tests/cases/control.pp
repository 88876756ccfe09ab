if($a and
      $b){
notice (1)
}elsif $c or
$d {
        # Nothing.
}
else { }
case $a{
'a','b':{include a}
'c':     {
fail("no",
     $a)
}
'dd','e':{}
default:{
fail('no',
$a)
}
}
$x =
$list.filter| $a,$b |{$a>1}
    .map|$a|{
$a*2
}
$y=[[1],[2]].reduce({})|$memo,$it|{$memo+{$it[0]=>*$it}}
$z = merge($a,{
one=>1,
three=>3
})
