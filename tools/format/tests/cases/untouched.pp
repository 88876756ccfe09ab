file { 'a':
      content=>@("END"/L)
   A heredoc keeps ${ $its+1 }   
 	its margin,


   and its blank lines.
   |- END
}
$pair=[@(A),@(B)]   # Two.
a
A
b
B


$s="one
   two ${ {a=>1}[ a ] }"
    /* A block
       comment */
# fmt: off
$matrix = [
    1,  0,
    0,  1
]
# fmt: on
$after=1
