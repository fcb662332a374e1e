[M2] (macrolife 0.1.0)
#@ @RULE WireWorld
#@ @TABLE
#@ n_states:4
#@ neighborhood:Moore
#@ symmetries:permute
#@ var any1={0,1,2,3}
#@ var any2={any1}
#@ var any3={any1}
#@ var any4={any1}
#@ var any5={any1}
#@ var any6={any1}
#@ var any7={any1}
#@ var any8={any1}
#@ var calm1={0,2,3}
#@ var calm2={calm1}
#@ var calm3={calm1}
#@ var calm4={calm1}
#@ var calm5={calm1}
#@ var calm6={calm1}
#@ 1, any1,any2,any3,any4,any5,any6,any7,any8, 2
#@ 2, any1,any2,any3,any4,any5,any6,any7,any8, 3
#@ 3, 1,any1,calm1,calm2,calm3,calm4,calm5,calm6, 1
#@ @COLORS
#@ 0 16 20 32
#@ 1 90 190 255
#@ 2 255 255 255
#@ 3 230 150 40
#R WireWorld
#G 41
#CLL state-numbering golly
#N WireWorld clock
#C An electron runs round a loop of 12 cells, and sends a copy through a diode each time.
1 0 0 0 3
1 0 0 3 3
2 0 0 1 2
2 0 0 2 0
3 0 0 3 4
3 0 0 0 4
4 0 0 5 6
5 0 0 7 0
1 3 0 0 3
2 9 2 0 0
1 0 0 3 1
1 2 1 0 0
2 11 12 0 0
3 10 13 0 0
1 3 3 0 0
2 15 15 0 0
1 3 0 3 3
2 17 15 0 0
3 16 18 0 0
4 14 19 0 0
2 15 12 0 0
3 21 0 0 0
4 22 0 0 0
5 20 23 0 0
6 0 8 0 24
