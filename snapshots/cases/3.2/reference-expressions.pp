# dialect=3.2
# The files named `reference-*` keep to what the reference grammar accepts.
$hash = { a => [[1, 2]], b => x }
notice(5 - 1, 2 * 3, 7 / 2, 1 << 2, 8 >> 1, -(1), 7.5 + 1)
notice(1 == '01', a != 'A', 1 < 2, 1 <= 2, b > a, b >= c, !'', a and '', a or '',)
notice(a in [a], 'ab' =~ /b/, 'ab' =~ 'ab', 'ab' !~ /c/)
notice "${hash[b]} and ${hash[a][0][1]}", md5(a), shellquote()
notice x ? { 'y' => 1, $unset => 2, shellquote(z) => 3, $hash[b] => 4 }
notice()
if true { notice 1 }
unless false { notice 2 } else { }
