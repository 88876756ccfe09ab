notice(1 + 2 * 3 << 1 == 14 and !('a' in []) or false, 1 < 2 ? { true => yes, default => no })
