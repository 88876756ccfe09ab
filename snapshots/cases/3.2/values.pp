# dialect=3.2
$array = [1, 0644, 0xff, 1.50, a-b, Word, true, undef => 'a\\b',]
$hash = { a => 1, 'b' => [], "c${array[0]}" => {}, }
notify { 'values': message => [$array[2], $hash[b], "$array", "${hash['a'] + 1}"] }
