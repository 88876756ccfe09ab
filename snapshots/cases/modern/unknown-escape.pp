notice("C:\dir")
