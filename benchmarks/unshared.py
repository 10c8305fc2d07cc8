"""propgrade as if no two students' results were alike: every reply checked, every figure drawn."""

from propgrade.cli import main

if __name__ == "__main__":
    from propgrade.judge import drawings, transcripts

    transcripts.ROOM = 0
    vars(drawings)["retraced"] = lambda student, kept: None
    main()
