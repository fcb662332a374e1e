[M2] (macrolife 0.1.0, checkpoint of 586c0d950442aa64 from 0 to f5ca38f748a1d6ea, 14 nodes)
#R B3/S23
#G 20
#N acorn
#C Cells from Stephen Silver's Life Lexicon (CC BY-SA 3.0) and LifeWiki.
#C The comments above describe the pattern as it was at generation 0.
$$$$$$$...***$
4 0 0 0 1
5 0 0 0 2
$$$$$..****.*$.*.*.**$*$
$$$$$**$.*$**$
4 0 0 4 5
5 0 0 6 0
...*$...*.*$....**$
4 0 8 0 0
5 0 9 0 0
.**.*.**$...**.*$.....*$
4 11 0 0 0
5 12 0 0 0
6 3 7 10 13
