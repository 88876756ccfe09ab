# dialect=4.5
$a += 1
$b -= 1
$c = [attr, private]
node web inherits base { }
type Item { }
type Part inherits Item { $d = 1 }
type Runtime[ruby, 'A'] = 1
