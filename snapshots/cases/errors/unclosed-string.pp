$a = "one
$b = $a
