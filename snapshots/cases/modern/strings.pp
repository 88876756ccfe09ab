$who = { 'name' => 'Ann' }
notice('it\'s \\ \n', "\t\u20AC\u{1F600}\$", "${who[name]} ${who.keys} ${1 + 1} $ $who")
