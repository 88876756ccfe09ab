$values = [undef, default, true, false, 10, 0644, 0xFF, 1.5, 1e3, -1, word, x86-64, File, /a\/b/]
notice($values)
