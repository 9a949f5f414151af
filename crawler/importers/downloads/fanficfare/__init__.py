"""FanFicFare's txt, epub and html files. The Internet Archive's text dump is made of the first."""
