"""The marking page: one question at a time, across the class, for a team of markers.

    parts, answers, likeness    what there is to mark, and in which order
    answer_groups, index        who gave the same answer, and what it has been given
    state                       what the server remembers between requests
    forms, saving               what a marker types, and whether it can be saved
    actions, rubrics            the decisions that it becomes
    links, guard                who may come in, and which requests are refused
    app, opening                the web application
    *_page(s), *_buttons        what each page shows, and what its buttons do
    serving                     keeps slow pages from holding up saves
    redrawing                   keeps the feedback pages current, from another process

Every decision is in the log as soon as it is made. What is in memory can be lost. What has been
typed and not saved is kept by the browser.
"""
