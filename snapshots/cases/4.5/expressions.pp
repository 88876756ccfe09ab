# dialect=4.5
[$a, $b] = ['1' + 2, -3 * 4 / 2 % 5 - 1 << 1 >> 1]; $c = { site => application, type => [function] }
notice $a, $b, $c, $unset, *[1.5, 0x10, undef, default, /x/, Integer[1, 2,], "${a}${$b + 1}"]
notice(!true or 1 < 2 and 2 <= 2 and 3 > 2 and 3 >= 3, a == b, a != b, a in [a], a =~ /a/, a !~ /a/,)
