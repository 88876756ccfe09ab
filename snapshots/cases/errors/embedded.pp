$a = /(/
$b = @(END:json)
{a: 1}
END
