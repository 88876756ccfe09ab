function demo::double(Integer $number) >> Integer { $number * 2 }
