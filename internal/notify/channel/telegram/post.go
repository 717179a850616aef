package telegram

import "encoding/json"

// Post holds the parts of a Message that only matter in a channel's post.
type Post struct {
	EditDate        int64    `json:"edit_date,omitempty"`
	Signature       string   `json:"author_signature,omitempty"`
	Caption         string   `json:"caption,omitempty"`
	Entities        []Entity `json:"entities,omitempty"`
	CaptionEntities []Entity `json:"caption_entities,omitempty"`
	Origin          *Origin  `json:"forward_origin,omitempty"`
	Poll            *Poll    `json:"poll,omitempty"`
	// Rich stands in place of the text in a message that is laid out in blocks.
	Rich json.RawMessage `json:"rich_message,omitempty"`
	// Album is the same for the messages that are shown as one.
	Album string `json:"media_group_id,omitempty"`

	Photo     json.RawMessage `json:"photo,omitempty"`
	Video     json.RawMessage `json:"video,omitempty"`
	VideoNote json.RawMessage `json:"video_note,omitempty"`
	Animation json.RawMessage `json:"animation,omitempty"`
	Voice     json.RawMessage `json:"voice,omitempty"`
	Audio     json.RawMessage `json:"audio,omitempty"`
	Document  json.RawMessage `json:"document,omitempty"`
	Sticker   json.RawMessage `json:"sticker,omitempty"`
	Location  json.RawMessage `json:"location,omitempty"`
}

// Entity marks a part of a text, counted in UTF-16 units.
type Entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	URL    string `json:"url,omitempty"`
}

// Origin is where a forwarded message came from: a channel, a person, or a person's name alone.
type Origin struct {
	Chat      Chat  `json:"chat,omitzero"`
	MessageID int64 `json:"message_id,omitempty"`
	User      struct {
		FirstName string `json:"first_name"`
	} `json:"sender_user,omitzero"`
	Name string `json:"sender_user_name,omitempty"`
}

// Poll is a question with its answers.
type Poll struct {
	Question string `json:"question"`
	Options  []struct {
		Text string `json:"text"`
	} `json:"options"`
}

// Attachment names what the post holds beside text, or returns "".
func (p *Post) Attachment() string {
	switch {
	case p.Photo != nil:
		return "photo"
	case p.Video != nil, p.VideoNote != nil, p.Animation != nil:
		return "video"
	case p.Voice != nil:
		return "audio"
	case p.Document != nil, p.Audio != nil:
		return "file"
	case p.Sticker != nil:
		return "sticker"
	case p.Location != nil:
		return "location"
	case p.Poll != nil:
		return "poll"
	}
	return ""
}
