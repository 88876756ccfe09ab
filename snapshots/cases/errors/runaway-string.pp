$a = 'one
$b = 'two'
