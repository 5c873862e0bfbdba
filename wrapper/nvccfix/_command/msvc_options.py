"""The options of cl.exe and link.exe, from Microsoft's reference pages.

Those that choose an output or a phase, such as /Fo, /c and /OUT, are left out: nvcc gives those itself.
"""

_CL_SWITCHES = """
analyze analyze- await bigobj Brepro dynamicdeopt EHa EHa- EHac EHc EHr EHs EHs- EHs-c- EHsc EHsc- EHscr FC
forceInterlockedFunctions FR Fr FS GA Gd GF GF- GH Gh GL GL- Gm Gm- GR Gr GR- GS GS- GT Gv Gw Gw- GX GX- Gy Gy- GZ Gz
homeparams hotpatch J JMC JMC- jumptablerdata kernel LD LDd MD MDd MT MTd nologo O1 O2 Ob0 Ob1 Ob2 Ob3 Od Og Oi Oi-
openmp openmp- Os Ot Ox Oy Oy- permissive permissive- Qfast_transcendentals Qimprecise_fwaits Qsafe_fp_loads RTC1 RTCc
RTCcsu RTCs RTCsu RTCu sdl sdl- showIncludes TC TP utf-8 validate-charset validate-charset- vd0 vd1 vd2 vlen vmb vmg
vmm vms vmv volatileMetadata volatileMetadata- w W0 W1 W2 W3 W4 Wall WL WX WX- X Y- Z7 Za Zf ZI Zi Zl Zo Zo- Zs ZW
"""
_CL_BEFORE_TEXT = """
analyze: arch: await: constexpr: d1 d2 diagnostics: errorReport: execution-charset: experimental: external: FA Fa
favor: Fd feature: FI fno-sanitize- Fp fp: fpcvt: fsanitize- fsanitize= guard: openmp: options: pathmap: QIntel- Qpar
Qspectre Qvec- source-charset: std: vlen= volatile: Wv: Yc Yu Zc: ZH:
"""
_LINKER_OPTIONS = """
ALIGN ALLOWBIND ALLOWISOLATION APPCONTAINER BASE CETCOMPAT CGTHREADS DEBUG DEBUGTYPE DEF DEFAULTLIB DELAY DELAYLOAD
DEPENDENTLOADFLAG DLL DYNAMICBASE ENTRY EXPORT FILEALIGN FIXED FORCE FUNCTIONPADMIN GENPROFILE GUARD HEAP
HIGHENTROPYVA IGNORE ILK IMPLIB INCLUDE INCREMENTAL INFERASANLIBS INTEGRITYCHECK LARGEADDRESSAWARE LIBPATH LTCG
MACHINE MANIFEST MANIFESTDEPENDENCY MANIFESTFILE MANIFESTINPUT MANIFESTUAC MAP MAPINFO MERGE NATVIS NODEFAULTLIB
NOENTRY NOLOGO NXCOMPAT OPT ORDER PDB PDBALTPATH PDBPAGESIZE PDBSTRIPPED PGD PROFILE RELEASE SAFESEH SECTION
SOURCELINK STACK SUBSYSTEM TLBID TSAWARE USEPROFILE VERBOSE VERSION WHOLEARCHIVE
"""

_CL_EXACT = frozenset(_CL_SWITCHES.split())
_CL_WITH_TEXT = tuple(_CL_BEFORE_TEXT.split())
_CL_WITH_NUMBER = ("wd", "we", "wo", "w1", "w2", "w3", "w4", "MP", "Zm", "Zp", "Gs", "cgthreads", "F")
_LINKER_NAMES = frozenset(_LINKER_OPTIONS.split())


def is_compiler_option(word: str) -> bool:
    """Tells whether `word` is a cl.exe option other than /D, /U and /I. Letter case matters to cl."""
    name = word[1:]
    return word.startswith(("/", "-")) and (
        name in _CL_EXACT
        or name.startswith(_CL_WITH_TEXT)
        or name.rstrip("0123456789") in _CL_WITH_NUMBER
        or (name[:2] in _CL_WITH_NUMBER and name[2:].isdigit())
    )


def is_linker_option(word: str) -> bool:
    return word.startswith("/") and word[1:].partition(":")[0].upper() in _LINKER_NAMES
