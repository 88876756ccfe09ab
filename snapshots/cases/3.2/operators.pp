# dialect=3.2
notify { 'arithmetic': message => [1 + '2', 5 - 1, 2 * 3, 7 / 2, 7 % 4, 1 << 2, 8 >> 1, -(1)] }
notify { 'logic': message => [1 == '01', a != 'A', 1 < 2, 1 <= 2, b > a, b >= c, !'', a and '', a or ''] }
notify { 'matching': message => [a in [a], 'ab' =~ /b/, 'ab' !~ 'c'] }
