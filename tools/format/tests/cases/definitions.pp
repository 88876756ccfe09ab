# Documentation.
class web(

    String $name_prefix='a',
    Optional[ Integer[1,2] ]   $port  =  undef, # Short.
    $plain = {
    a=>1,'longer' => [1,2]},   # Long.

    Boolean $not_padded = true,
    Variant[
    String,
    Integer
    ] $last=1
)inherits web::params{

$a  =  1
$bbb=-2
# One column, though a comment is between.
$c  = ! $a

$d = 1
$eee = !$d
}
define web::one($a,$b=1){}
function web::f(String $a,*$rest)>>String{"${ $a }"}
type Web::T=Struct[{
a=>String,
Optional[bb]=>Integer
}]
node 'a',
     'b' { include a,b }
define web::settled (
    $a      = 1,
    $bb     = 2,
    $ccc    = 3,
    $d = 4,
    $much_longer = 5,

    Enum['a','b', 'c'] $e = 1,
    $ff   = 2,
    $g = 3,
    $h = 4,
) { }
