"""The marking page: one question at a time, across the class, for a team of markers.

    parts, answers, likeness    what there is to mark, and in which order
    piles                       who gave the same answer, and what it has been given
    desk                        what the server remembers between requests
    forms, saving, rubrics      the changes that a marker makes
    links, guard                who may come in, and which requests are refused
    app, opening                the web application; its pages are in the three below
    answer_page, list_pages, instructor_pages
    redrawing                   keeps the feedback pages current, from another process

Every mark is in the gradebook as soon as it is made. What is in memory can be lost.
"""
